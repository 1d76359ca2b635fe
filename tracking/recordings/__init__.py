"""ROS 1 bags, ROS 2 bags, MCAP files and CARMEN logs, without ROS.

`scans` is the way in. A bag's `parts` are files in some `storage` format, whose messages `bags`
decodes. `survey` notes the stamps and transforms, `sources` picks those of the laser's own robot,
and `poses` places each scan with `transforms` and `clocks`. `carmen` needs none of these.
"""
