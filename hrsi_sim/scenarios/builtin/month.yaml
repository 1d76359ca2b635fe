# Thirty days in the office: eight staff, visitors, doors with habits, and twelve anomalies.
version: 1
name: month
extends: office
duration: 30d
places:
  entrance: [29, 9.2]
dynamicness: 0.1
people:
  count: 0
  stay: [20s, 3min]
  attitudes: {indifferent: 5, curious: 2, startled: 1, wary: 1, obstructive: 1}
  habituation: 15
robot:
  waypoints: [[1.1, 5.4], [27.6, 6], [1.1, 12.7], [27.6, 12.2]]
  dock: [24, 10]
  battery: {runtime: 5h, charge_time: 3h}
  shifts:
    - {days: weekdays, start: "09:45", end: "10:45"}
    - {days: weekdays, start: "12:15", end: "13:15"}
    - {days: weekdays, start: "15:00", end: "15:45"}
    - {days: daily, start: "22:00", end: "22:20"}
calendar:
  entrance: entrance
  routines:
    engineer:
      count: 5
      desks: [office 1, office 2, office 3, office 6, office 7]
      timetable:
        "08:45": desk
        "10:15": kitchen
        "10:30": desk
        "12:30": kitchen
        "13:05": desk
        "15:10": meeting room
        "15:40": desk
        "17:30": leave
    administrator:
      count: 3
      desks: [office 4, office 5, office 9]
      timetable:
        "08:00": desk
        "10:00": meeting room
        "10:30": desk
        "12:20": kitchen
        "12:50": desk
        "16:00": leave
  visitors:
    - {days: weekdays, start: "09:00", end: "12:00", per_hour: 4}
    - {days: weekdays, start: "12:00", end: "14:00", per_hour: 8}
    - {days: weekdays, start: "14:00", end: "17:00", per_hour: 3}
  fixtures:
    fire door:
      shape: [11.4, 12.05, 11.6, 13.35]
      present: [{start: "19:00", end: "07:00"}]
      jitter: 20min
    meeting room door:
      shape: [8.2, 6.6, 9.4, 6.8]
      present:
        - {days: weekdays, start: "10:05", end: "10:30"}
        - {days: weekdays, start: "15:15", end: "15:40"}
      reliability: 0.9
      jitter: 3min
    lunch trolley:
      shape: [18, 4.6, 19.2, 6]
      present: [{days: weekdays, start: "12:25", end: "13:00"}]
      reliability: 0.9
      jitter: 4min
  anomalies:
    - {at: 14d 22h, lasts: 30min, visitors: 3}
    - {at: 15d 9h 30min, lasts: 2h, fixture: fire door}
    - {at: 16d 14h 50min, lasts: 1h, fixture: lunch trolley}
    - {at: 17d 7h, lasts: 12h, absent: engineer}
    - {at: 18d 21h 30min, lasts: 1h, fixture: meeting room door}
    - {at: 19d 21h, lasts: 2h, fixture: fire door}
    - {at: 21d 9h 50min, lasts: 45min, visitors: 12}
    - {at: 22d 12h, lasts: 90min, fixture: meeting room door}
    - {at: 23d 21h 45min, lasts: 45min, fixture: lunch trolley}
    - {at: 25d 14h 30min, lasts: 2h, fixture: fire door}
    - {at: 27d 21h 55min, lasts: 20min, visitors: 1}
    - {at: 28d 9h, lasts: 2h, fixture: lunch trolley}
record: {truth: 1s, robot: 1s, tracks: 1s, scans: 2s, chunk: 1h}
