import pytest
from driver import pixels
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QStyleOptionViewItem
from tracks import lost, truth

from trackviewer.gui.controls import popup_menu
from trackviewer.gui.state import Threshold
from trackviewer.render.qt import font


def test_the_keys_go_back_to_the_player_after_a_click_on_an_arrow_but_not_on_the_text(ant):
    field, before = ant.window.toolbar.iou, ant.state.failure.iou
    ant.click(field, field.width() - 6, 5)
    assert ant.state.failure.iou == pytest.approx(before + 0.05)
    ant.press("Right")
    assert ant.frame == 2
    ant.click(field.lineEdit(), 5, 5)
    assert field.hasFocus()


def test_filters_outlast_a_reload_but_not_the_dataset(whole):
    failures, browser = whole.panel("failures"), whole.panel("sequences")
    failures.set_filter(attribute="no such attribute")
    browser.filter.setText("bee")
    before = whole.state.study
    whole.trigger("reload")
    assert whole.state.study is not before
    assert (len(failures.list.items), whole.state.listed) == (0, ("bee",))
    whole.open(truth(), {"T": lost(truth(), (5, 20))})
    assert (len(failures.list.items), whole.state.listed) == (1, whole.state.study.sequences)


@pytest.mark.parametrize("name", ["DaSiamRPN", "a_tracker_with_a_very_long_name_epoch_300"])
def test_the_legend_has_room_for_both_numbers(app, name):
    app.open(truth(), {name: lost(truth(), (5, 20))})
    panel, _ = app.plot("success")
    app.state.threshold = Threshold(panel.chart, 0.4)
    ((_, numbers),) = panel.legend.entries
    metrics, room = QFontMetrics(font(10, tabular=False)), panel.legend.width() - 14
    assert metrics.elidedText(f"{numbers} {name}", Qt.TextElideMode.ElideMiddle, room).startswith(numbers)


def test_the_browser_shows_no_part_of_a_number(whole):
    table = whole.panel("sequences").table
    index = table.model().index(0, table.model().columnCount() - 2)

    def text(overhang):
        option = QStyleOptionViewItem()
        option.rect = table.visualRect(index)
        option.rect.moveRight(table.viewport().width() + overhang)
        table.itemDelegate().initStyleOption(option, index)
        return option.text

    assert (text(0), text(10)) == ("60", "…")


def test_a_menu_has_a_border_in_the_dark(ant):
    ant.state.dark = True
    menu = popup_menu(ant.window)
    menu.addAction("Entry")
    menu.popup(QPoint(50, 50))
    top = pixels(menu).astype(int)[:, menu.width() - 5, 0]
    menu.close()
    assert top[0] > top[3] + 40
