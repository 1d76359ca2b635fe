"""Draws the demo's replay, the viewer with its camera panel, and driving in first person.

python -m docs.images.draw_views
"""

import tempfile
from pathlib import Path

import hrsi_sim
import viewers
from hrsi_sim.cli.run import DEMO_SECONDS
from hrsi_sim.live import Live
from viewers.driving.window import DrivingWindow
from viewers.pictures import settle

HERE = Path(__file__).parent
HEAD = {"preset": "xtion", "name": "Head", "height": 1.5, "tilt": -0.15}

if __name__ == "__main__":
    demo = hrsi_sim.simulate(hrsi_sim.Scenario.load("office"), duration=DEMO_SECONDS)
    viewers.save(demo, HERE / "replay.png", scale=1.25, force=True)
    viewers.save(demo, HERE / "replay.gif", scale=0.75, clip=viewers.Clip(speed=1.5), force=True)
    office = hrsi_sim.Scenario.load("furnished-office")
    run = hrsi_sim.simulate(office.changed({"robot.sensors.rgbd": [HEAD]}), duration=90)
    viewers.save(run, HERE / "viewer-camera.png", force=True)
    with tempfile.TemporaryDirectory() as folder:
        live = Live(office, seed=1, course=folder, frame_rate=5, delay=0.5)
        live.steer(0, 1)
        while live.time < 12.0:
            live.step()
        window = DrivingWindow(live)
        window.session.seek(live.time)
        settle(window, (1100, 620))
        window.grab().save(str(HERE / "first-person.png"))
        window.close()
