"""A client that knows only USARSim's protocol. Like real ones, it counts tokens."""

import re
import socket


def tokens(line):
    return re.findall(r"\{[^}]*\}|\S+", line)


def floats(token, place=1):
    return [float(number) for number in token.strip("{}").split(" ")[place].split(",")]


class Client:
    def __init__(self, port, buffer=None, greeted=True):
        self.socket = socket.socket()
        if buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, buffer)
        self.socket.settimeout(60)
        self.socket.connect(("127.0.0.1", port))
        self._file = self.socket.makefile("rb")
        self.greeting = greeted and self.line()

    def close(self):
        self._file.close()
        self.socket.close()

    def send(self, *lines):
        self.socket.sendall("".join(f"{line}\r\n" for line in lines).encode())

    def line(self, beginning=""):
        """The next line that begins so."""
        while True:
            line = self._file.readline().decode("ascii")
            assert line.endswith("\r\n")
            if line.startswith(beginning):
                return line[:-2]

    def ask(self, line):
        self.send(line)
        return self.line(("GEO", "CONF", "RES", "NFO"))

    def batch(self):
        """The lines up to the next STA, by their Type."""
        lines = {}
        while "STA" not in lines:
            line = self.line()
            lines["STA" if line.startswith("STA") else re.search(r"\{Type (\w+)", line)[1]] = line
        return lines

    def turns(self, line, count=1):
        """In lock step: send a line so many times, and give the last answer."""
        self.send(*[line] * count)
        return [self.batch() for _ in range(count)][-1]


def sonars(batch):
    return {token.split()[1]: floats(token, 3)[0] for token in tokens(batch["Sonar"])[3:]}


def ranges(batch):
    return floats(tokens(batch["RangeScanner"])[6])


def odometry(batch):
    return floats(tokens(batch["Odometry"])[3])


def true_pose(batch):
    location, orientation = map(floats, tokens(batch["GroundTruth"])[4:6])
    return [*location[:2], orientation[2]]


def force(batch):
    return floats(tokens(batch["Force"])[4])[:2]


def clock(batch):
    return floats(tokens(batch["STA"])[2])[0]
