"""Drives the Blender program in a real window under Xvfb, with real keys and clicks."""

import json
import os
import shutil
import struct
import subprocess
import textwrap
import time
from pathlib import Path
from typing import Any

import numpy as np

from .extension import ROOT

WIDTH = 1500
HEIGHT = 1200
PREFERENCES = """
import bpy
view = bpy.context.preferences.view
view.show_splash = view.show_tooltips = False
view.smooth_view = 0
# All is drawn in software, where anti-aliasing and the floor's grid take most of the time.
system = bpy.context.preferences.system
system.viewport_aa = "OFF"
system.use_overlay_smooth_wire = system.use_region_overlap = False
for screen in bpy.data.screens:
    for space in (space for area in screen.areas for space in area.spaces):
        if space.type == "VIEW_3D":
            space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
bpy.ops.wm.save_homefile()
bpy.ops.wm.save_userpref()
"""


def background(blender: str, folder: Path, *arguments: object) -> subprocess.CompletedProcess[str]:
    env = {**os.environ, "BLENDER_USER_RESOURCES": str(folder / "profile")}
    command = [blender, *map(str, arguments)]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)


def prepare(blender: str, folder: Path, archive: Path, *packages: str) -> None:
    """Install the zip as a user would. All that Blender reads is copied into the folder."""
    (folder / "profile").mkdir()
    for package in ("samples", "tools", *packages):
        shutil.copytree(ROOT / package, folder / package)
    shutil.copy(archive, folder)
    install = "extension", "install-file", "-r", "user_default", "-e", folder / archive.name
    for arguments in (("-c", *install), ("-b", "--python-expr", PREFERENCES)):
        done = background(blender, folder, *arguments)
        assert done.returncode == 0, done.stdout + done.stderr


class Window:
    def __init__(self, blender: str, folder: Path) -> None:
        self.folder = folder
        self.log = folder / "blender.log"
        # With -r, a key that a busy machine holds up is not repeated.
        screen = f"Xvfb -displayfd 1 -r -nolisten tcp -screen 0 {WIDTH}x{HEIGHT}x24".split()
        self.server = subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.server.stdout is not None
        self.env = {
            **os.environ,
            "DISPLAY": f":{int(self.server.stdout.readline())}",
            "BLENDER_USER_RESOURCES": str(folder / "profile"),
        }
        self.env.pop("WAYLAND_DISPLAY", None)
        agent = "-P", str(folder / "tools/window_agent.py"), "--", str(folder)
        command = [blender, "-p", "0", "0", str(WIDTH), str(HEIGHT), *agent]
        with self.log.open("w") as log:
            self.blender = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)

    def close(self) -> None:
        self.blender.kill()
        self.server.terminate()
        for process in (self.blender, self.server):
            process.wait()

    def run(self, code: str) -> Any:
        """Run statements in Blender. Returns what they left in `result`."""
        (self.folder / "draft").write_text(textwrap.dedent(code))
        (self.folder / "draft").rename(self.folder / "request")
        deadline = time.monotonic() + 120
        answer = self.folder / "reply"
        while not answer.exists():
            assert self.blender.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, "Blender does not answer"
            time.sleep(0.01)
        reply = json.loads(answer.read_text())
        answer.unlink()
        assert "error" not in reply, reply["error"]
        return reply["result"]

    def get(self, expression: str) -> Any:
        return self.run(f"result = {expression}")

    def wait(self, condition: str, seconds: float = 60) -> None:
        deadline = time.monotonic() + seconds
        while not self.get(f"bool({condition})"):
            assert time.monotonic() < deadline, f"Never true: {condition}\n{self.log.read_text()}"

    def settle(self) -> None:
        """Each request takes a turn of Blender's event loop, and each turn ends in a redraw."""
        for _ in range(4):
            self.run("")

    def send(self, *words: object) -> None:
        subprocess.run(["xdotool", *map(str, words)], env=self.env, check=True)
        self.settle()

    def point(self, x: float, y: float) -> None:
        """In Blender's window coordinates, which start at the bottom."""
        for nudge in (1, 0):  # Blender lights a button up only once the pointer moves within it.
            self.send("mousemove", int(x) + nudge, HEIGHT - int(y))

    def click(self, x: float, y: float) -> None:
        self.point(x, y)
        self.send("click", 1)

    def enter_viewport(self) -> None:
        self.point(*self.get("region.x + region.width / 2, region.y + region.height / 2"))

    def open_our_tab(self) -> None:
        self.run("area.spaces.active.show_region_ui = True")
        self.settle()
        sidebar = "next(each for each in area.regions if each.type == 'UI')"
        self.run(f"{sidebar}.active_panel_category = 'Shadow & Reach'")

    def search(self, text: str) -> None:
        self.enter_viewport()
        self.send("key", "F3")
        self.send("type", "--delay", 5, text)
        self.send("key", "Return")

    def pixels(self) -> Any:
        """The screen as rows of RGB, from the top."""
        self.run("for each in window.screen.areas: each.tag_redraw()")
        self.settle()
        dump = subprocess.check_output(["xwd", "-root", "-silent"], env=self.env)
        header = struct.unpack(">25I", dump[:100])
        start = header[0] + 12 * header[19]
        depth = header[11] // 8
        stride = header[12]
        rows = np.frombuffer(dump, np.uint8, HEIGHT * stride, start).reshape(HEIGHT, stride)
        return rows[:, : WIDTH * depth].reshape(HEIGHT, WIDTH, depth)[:, :, 2::-1].astype(int)

    def screenshot(self, path: Path) -> Any:
        """Write the pixels as a PPM file, which needs no library, and return them."""
        pixels = self.pixels()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"P6 %d %d 255\n" % (WIDTH, HEIGHT) + pixels.astype(np.uint8).tobytes())
        return pixels

    def count(self, color: tuple[int, int, int]) -> int:
        return int((np.abs(self.pixels() - color).max(axis=2) < 25).sum())
