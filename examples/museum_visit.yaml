# A museum with four couples, a few people on their own, and three children who pester the robot.
#   hrsi run examples/museum_visit.yaml --out runs/museum
#   hrsi report runs/museum
extends: museum
duration: 1h
people:
  count: 5
  kinds:
    couple:
      count: 8
      group_size: 2
      speed: [0.8, 1.3]
      habituation: 8
      intentions: {passing: 5, crossing: 3, human_overtaking: 1, watching: 3, ignore: 3}
    child:
      count: 3
      group_size: 3
      speed: [1.2, 1.8]
      height: [1.1, 1.4]
      attitudes: {curious: 1}
      habituation: 10
      intentions: {blocking: 1, following: 2, approaching: 1, passing: 3, crossing: 2, ignore: 3}
robot:
  perception: {predictor: social}
