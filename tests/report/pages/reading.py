"""What the tests read from a page in the browser."""

from itertools import combinations

PICTURE = "document.getElementById('replay').toDataURL()"
BLUE, GREEN, RED = (0x25, 0x63, 0xEB), (0x16, 0xA3, 0x4A), (0xD9, 0x26, 0x38)
DOOR_EDGE = 0x9A, 0x5B, 0x0B
_PAINTED = """(colour) => {
  const { width, height } = replay;
  const copy = new OffscreenCanvas(width, height).getContext("2d");
  copy.drawImage(replay, 0, 0);
  const { data } = copy.getImageData(0, 0, width, height);
  const found = { count: 0, left: width, right: 0, top: height, bottom: 0, width, height };
  for (let i = 0; i < data.length; i += 4) {
    if (data[i + 3] < 128 || colour.some((v, c) => Math.abs(data[i + c] - v) > 12)) continue;
    const [x, y] = [(i / 4) % width, Math.floor(i / 4 / width)];
    found.count++;
    [found.left, found.right] = [Math.min(found.left, x), Math.max(found.right, x)];
    [found.top, found.bottom] = [Math.min(found.top, y), Math.max(found.bottom, y)];
  }
  return found;
}"""


def painted(page, colour):
    """The number of the replay's pixels in this colour, and the box around them."""
    return page.evaluate(_PAINTED, colour)


def pixels(page, colour):
    return painted(page, colour)["count"]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def cursors(page):
    return page.eval_on_selector_all(".cursor", "lines => lines.map(line => line.x1.baseVal.value)")


def listed(page, column):
    return texts(page, f"#list tbody td:nth-child({column + 1})")  # The first is the replay's.


def frame(page):
    """The frame that the slider and the clock both show."""
    shown = int(page.input_value("#time"))
    assert page.text_content("#clock small") == f"frame {shown}"
    return shown


def gate_rows(page):
    return [
        [" ".join(text.split()) for text in row.locator("td").all_text_contents()]
        for row in page.locator("#gates tbody tr").all()
    ]


def overlapping(page, selector):
    """The pairs of these elements' texts that cover each other."""
    script = "nodes => nodes.map(node => [node.textContent, node.getBoundingClientRect().toJSON()])"
    return [
        (one, other)
        for (one, a), (other, b) in combinations(page.eval_on_selector_all(selector, script), 2)
        if min(a["right"], b["right"]) - max(a["left"], b["left"]) > 1
        and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 1
    ]


def on_screen(page, selector):
    box, size = page.locator(selector).first.bounding_box(), page.viewport_size
    ends = {"width": box["x"] + box["width"], "height": box["y"] + box["height"]}
    return min(box["x"], box["y"]) > -1 and all(ends[side] <= size[side] + 1 for side in size)


def scrolls_sideways(page):
    """Whether the page, or anything in it, is wider than its room."""
    return page.evaluate("""[...document.querySelectorAll("html, .card, .scroll")]
      .some(node => node.clientWidth && node.scrollWidth > node.clientWidth + 1)""")


def assert_no_markup(page):
    assert page.locator("img").count() == 0
    assert page.locator("script:not([src='order.js'])").count() == 2
