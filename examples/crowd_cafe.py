"""Itineraries and a changing world: a cafe with two tills, whose front door shuts."""

import numpy as np
from shapely import MultiPolygon, box, union_all

import crowd

front_door, side_door = box(2, -2, 3.5, 0), box(12, 1, 14, 2.2)
cafe = crowd.GridMap.from_polygon(union_all([box(0, 0, 12, 9), front_door, side_door]))
tills = [crowd.Counter(head=(x, 8), tail=(x, 3), service_time=(8, 16)) for x in (1.5, 4)]
sit_down = [crowd.Go(box(7, 4, 11.5, 8.5)), crowd.Wait((30, 90))]
street = MultiPolygon([box(2, -2, 3.5, -1.5), box(13.5, 1, 14, 2.2)])
visit = [crowd.Queue(tills), crowd.Choose([sit_down, []], weights=[2, 1]), crowd.Leave(street)]

people = crowd.Crowd(cafe, seed=0)
people.add_arrivals(front_door, np.arange(0, 100, 5), visit, group_size=[1, 1, 2, 1] * 5)
people.run(120)
print(f"at {people.time:.0f} s the front door shuts, with {len(people)} people inside")

people.set_map(cafe.with_obstacles([box(2, -0.2, 3.5, 0)]))
people.run(600)
print(f"at {people.time:.0f} s there are {len(people)} left")
