"""What the panels show."""

import itertools

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor

import qtc
import viewers
from tests.viewers.scenes import DOOR, PILLAR, head_on, person_xy
from viewers import painting
from viewers.panels.glyphs import motion
from viewers.pictures import image_of
from viewers.sources.motion import Motion
from viewers.theme import THEMES


def test_a_rotated_map_has_its_pillar_where_the_world_has_it(user):
    user.viewer.world.show_part("scan", False)
    theme = user.session.theme
    assert user.colour_in_world(np.add(PILLAR, (0, 0.3))) == theme.wall
    assert user.colour_in_world(np.add(PILLAR, (0.3, 0))) == theme.floor


def test_a_door_is_drawn_while_it_is_shut(user):
    user.viewer.world.show_part("scan", False)
    user.viewer.world.show_part("personal space", False)
    seen = []
    for time in (2.5, 4.0, 7.0):
        user.session.seek(time)
        seen.append(user.colour_in_world(DOOR) != user.session.theme.floor)
    assert seen == [False, True, False]


def test_the_chosen_person_stands_out_in_either_theme(user):
    user.session.seek(24.0)
    for name in ("light", "dark"):
        seen = [user.colour_in_world(person_xy(who, 24.0) + np.array([0, 0.14])) for who in (2, 3)]
        assert seen == [THEMES[name].human, THEMES[name].bystander]
        user.press("T")


def test_a_stretch_in_which_the_person_was_not_seen_is_not_drawn_solid(opened):
    whole = head_on()
    seen = qtc.Encounter.from_rows(whole.rows()[(whole.times < 3.05) | (whole.times > 4.05)])
    colours = []
    for paths in whole, seen:
        user = opened(paths)
        timeline = user.viewer.timeline
        lane = timeline._lanes.top() + 3
        colours.append(
            [user.colour(timeline.canvas, QPointF(timeline.x_of(t), lane)) for t in (2.7, 3.6)]
        )
    solid = user.session.theme.human
    assert colours[0] == [solid, solid]
    assert colours[1][0] == solid != colours[1][1]
    assert user.listed(6) == ["83%"]  # 1 s of 6 s is missing
    assert user.session.episode.positions_at(3.6) is None


def test_a_time_axis_that_was_under_a_second_long_still_counts_seconds(user):
    canvas = user.viewer.timeline.canvas
    canvas.view.setXRange(0, 0.6, padding=0)
    user.press("T")
    axis = canvas.getAxis("bottom")
    assert axis.autoSIPrefixScale * axis.scale == 1


def test_people_glide_between_rows_and_vanish_when_their_rows_end():
    rows = {"time": [0, 1, 1, 2, 9], "id": [7, 8, 7, 8, 8], "x": [0, 5, 1, 6, 0.0]}
    moving = Motion(pd.DataFrame(rows).assign(y=0, vx=0, vy=0), ["x", "y", "vx", "vy"])
    assert moving.bodies(0.25).positions.tolist() == [[0.25, 0]]
    assert moving.bodies(1.5).positions[:, 0].tolist() == [5.5, 1]
    assert not len(moving.bodies(5.0).ids)


def test_a_robot_turns_the_short_way_round():
    rows = pd.DataFrame({"time": [0, 0.1], "id": 0, "x": 0, "y": 0, "yaw": [3.0, -3.0]})
    assert Motion(rows, ["x", "y", "yaw"]).poses(0.05)[0, 2] == pytest.approx(np.pi)


def test_a_hidden_person_leaves_a_gap_and_not_a_halt(opened, run):
    states = run.tables["states"]
    states.loc[states["time"].between(3.0, 4.0), "human_x"] = person_xy(1, 3.0)[0, 0]
    episode = opened(run).session.episode
    assert episode.positions_at(3.5) is None
    assert episode.positions_at(4.5)[0] == pytest.approx(person_xy(1, 4.5)[0])


def test_moving_as_a_glyph_shows_gives_its_state():
    for label in qtc.state_labels("c"):
        human, robot = (np.multiply(motion(label, agent), (0.1, -0.1)) for agent in (0, 1))
        assert qtc.encode([(0, 0), human], [(5, 0), np.add((5, 0), robot)]).labels == [label]


def test_lanes_are_solid_for_minus_and_pale_for_plus(user):
    timeline, theme = user.viewer.timeline, user.session.theme
    x, height = timeline.x_of(2.3), timeline.canvas.height()
    picture = timeline.canvas.grab().toImage()
    column = [picture.pixelColor(round(x), y).name() for y in range(height)]
    lanes = [name for name, rows in itertools.groupby(column) if len(list(rows)) > 20]
    lanes = lanes[lanes.index(theme.human) :][:4]  # of --++
    assert lanes[:2] == [theme.human, theme.robot]
    for pale, solid in zip(lanes[2:], lanes[:2], strict=True):
        assert QColor(pale).hue() == pytest.approx(QColor(solid).hue(), abs=3)
        assert QColor(pale).lightness() > QColor(solid).lightness() + 50


def test_pointing_at_a_state_tells_it_in_words(user):
    timeline = user.viewer.timeline
    text = timeline.describe(QPointF(timeline.x_of(7.0), 150))
    assert text.startswith("++++, state 81\nThe human retreats")


def test_the_decision_is_when_the_belief_passes_four_fifths_for_good(user):
    moments = user.viewer.intention.moments()
    assert moments == pytest.approx({"decided": 6.0, "intention begins": 3.0}, abs=0.11)


def test_the_list_sorts_filters_and_shows_only_mistakes(user, qtbot):
    panel = user.viewer.encounters
    titles = panel.list.horizontalHeader()
    for _ in range(2):
        user.click(titles, QPointF(titles.sectionViewportPosition(5) + 20, 8))
    assert user.listed(5) == ["1.5 m", "1.0 m", "1.0 m"]
    user.click(panel.only_mistakes)
    assert user.listed() == ["2"]
    user.press("M")
    user.click(panel.search)
    qtbot.keyClicks(panel.search, "passing left 3")  # none of these may act as a command
    assert (user.listed(), panel.note.text) == (["3"], "1 of 3")
    assert not user.session.playing and not user.viewer.labeller.corrections.unsaved
    user.press("Return")
    user.press("Down")
    assert user.session.entry["name"] == "3"


def test_the_difference_of_two_mirrored_classes_is_antisymmetric(opened):
    user = opened(qtc.Dataset([head_on(1), head_on(-1)], ["left", "right"]))
    graph = user.viewer.graph
    user.choose(graph.first, "left")
    assert graph.weights.sum() == pytest.approx(1)
    user.choose(graph.second, "minus right")
    mirror = [qtc.State(label).mirrored().number - 1 for label in qtc.state_labels("c")]
    assert graph.weights[np.ix_(mirror, mirror)] == pytest.approx(-graph.weights)
    assert graph.shading[qtc.State("--++").number - 1] > 0
    assert [key.text for key in graph.legend.keys[:2]] == ["more in left", "more in right"]


def test_a_model_shows_its_graph_alone(opened):
    viewer = opened(qtc.EncounterClassifier.default()).viewer
    assert [name for name, panel in viewer.panels.items() if panel.isVisible()] == ["graph"]
    assert viewer.graph.weights.sum() == pytest.approx(1)


def test_flow_layers_add_up_and_lead_to_the_goal_that_was_clicked(user):
    world, points, layers = user.viewer.world, np.array([(0.0, 0.5), (4.6, 1.1)]), {}
    before = user.colour_in_world((0.0, -1.5))
    for _ in range(5):
        user.press("V")
        layers[world.flow.layer] = world.flow.sample(points, user.session.frame)
    assert user.colour_in_world((0.0, -1.5)) != before
    assert layers.pop("sum") == pytest.approx(sum(layers.values()), abs=1e-6)
    assert layers["individual"][0, 0] > 0.5 and np.abs(layers["occupancy"][1]).max() > 0.05
    goal = world.canvas.projection.point(np.array([-1.5, 0.5]))
    user.click(world.canvas, goal, Qt.MouseButton.RightButton)
    assert world.flow.sample(points, user.session.frame)[0, 0] < -0.5


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_no_text_is_cut_short_or_overlaps(opened, run, monkeypatch, size):
    user, boxes, draw_text = opened(run, size), [], painting.draw_text

    def watched(painter, box, text, ink, align=painting.CENTRE, size=11, bold=False):
        draw_text(painter, box, text, ink, align, size, bold)
        assert painting.text_width(text, size, bold) <= box.width() + 0.5, text
        inked = painter.boundingRect(box, align, text).adjusted(0.5, 2.5, -0.5, -2.5)
        boxes.append((text, painter.deviceTransform().mapRect(inked)))

    for module in ("painting", "panels.panel", "panels.state_card"):
        monkeypatch.setattr(f"viewers.{module}.draw_text", watched)
    user.session.seek(24.0)
    boxes.clear()
    image_of(user.viewer)
    assert len(boxes) > 130
    pairs = itertools.combinations(boxes, 2)
    assert [(a, b) for (a, first), (b, second) in pairs if first.intersects(second)] == []


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_the_two_sides_of_a_kind_share_a_colour_that_no_other_kind_has(theme):
    colours = theme.class_colours(["passing_left", "waving", "passing_right", "blocking", "none"])
    assert colours["passing_left"] == colours["passing_right"]
    assert len(set(colours.values())) == 4


def test_a_folders_table_names_files_that_share_a_stem_or_hold_several_encounters(opened, walks):
    lines = [line for line in (walks / "right.csv").read_text().splitlines() if line[0] != "#"]
    (walks / "right.txt").write_text("\n".join(lines))
    assert opened(walks).listed() == ["left.csv", "right.csv", "right.txt"]
    (walks / "right.txt").unlink()
    rows = [f"{number},{line}" for number in (1, 2) for line in lines[1:]]
    (walks / "twice.csv").write_text("\n".join([f"encounter,{lines[0]}", *rows]))
    user = opened(walks)
    assert user.listed() == ["left", "right", "twice: 1", "twice: 2"]
    viewers.View(encounter=3).apply(user.viewer)
    assert user.session.entry["name"] == "twice: 2"


def test_long_names_of_files_leave_room_for_the_labels_in_a_small_window(opened, walks):
    (walks / "right.csv").rename(walks / "corridor_second_morning.csv")
    table = opened(walks, size=(1024, 600)).viewer.encounters.list
    name, predicted = table.columnWidth(0), table.columnWidth(2)
    assert name > 100 and predicted >= painting.text_width("passing R", 12) + 8


def test_a_classs_graph_does_not_mark_the_state_of_the_chosen_encounter(opened):
    user = opened(qtc.Dataset([head_on(0.9)], ["passing_left"]))
    graph, pictures = user.viewer.graph, []
    graph.show_classes("passing_left")
    for time in user.session.episode.sequence.start_times[[0, -1]]:
        user.session.seek(time + 0.01)
        pictures.append(graph.canvas.grab().toImage())
    assert pictures[0] == pictures[1]


def test_no_arrow_of_the_state_graph_shows_among_its_numbers(opened):
    graph = opened(qtc.EncounterClassifier.default(), size=(600, 500)).viewer.graph

    def numbers():
        image = graph.canvas.grab().toImage()
        boxes = (graph.number_box(symbol).adjusted(2, 2, -2, -2).toRect() for symbol in range(81))
        return image, [image.copy(box) for box in boxes]

    with_arrows = numbers()
    graph.weights[:] = 0
    graph.canvas.redraw()
    without = numbers()
    assert with_arrows[0] != without[0] and with_arrows[1] == without[1]
