"""Drive a Pioneer down a corridor among people, over a socket, stopping for what is in front."""

import re
import socket

import hrsi_sim
from hrsi_sim.usarsim import Server

# `hrsi serve corridor --lock-step` starts the same server, on port 3000.
with (
    Server(hrsi_sim.Scenario.load("corridor"), port=0, lock_step=True) as server,
    socket.create_connection((server.host, server.port)) as connection,
    connection.makefile("rw", newline="") as wire,
):
    command = "INIT {ClassName USARBot.P2AT} {Name R1} {Location 0,-1.3,0}"
    for turn in range(151):
        print(command, end="\r\n", file=wire, flush=True)
        report = ""
        for line in wire:
            report += line
            if line.startswith(("STA", "RES")):  # the end of a report, or a refusal
                break
        ahead = min(map(float, re.findall(r"Name F[45] Range ([\d.]+)", report)))
        wheels = 5.0 if ahead > 0.8 else 0.0
        command = f"DRIVE {{Left {wheels}}} {{Right {wheels}}}"
        if turn % 25 == 0:
            pose = re.findall(r"\{Pose (\S+)\}", report)[0]
            print(f"{turn * 0.2:4.0f} s: odometry {pose}, {ahead:.2f} m clear")
