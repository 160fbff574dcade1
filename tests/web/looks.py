"""Opening pages in Chromium at each width and in each colour scheme, and finding their faults."""

from urllib.parse import urlsplit

from axe_playwright_python.base import AXE_SCRIPT

SCREENS = {"desk": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}
VIEWS = [(screen, scheme) for screen in SCREENS for scheme in ("light", "dark")]
_STANDARDS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
_FAULTS = """async (values) => {
  const { violations } = await axe.run({ runOnly: { type: "tag", values }, resultTypes: ["violations"] });
  const faults = violations.map(({ id, nodes }) => `${id}, ${nodes.length} like ${nodes[0].html.slice(0, 150)}`);
  return document.documentElement.scrollWidth > innerWidth ? [...faults, "wider than the screen"] : faults;
}"""  # noqa: E501


def set_view(page, screen, scheme):
    page.set_viewport_size(SCREENS[screen])
    page.emulate_media(color_scheme=scheme)


def faults(page):
    """What axe-core finds as the page stands, and whether it needs scrolling sideways."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(_FAULTS, _STANDARDS)


def show(page, html, visitor):
    """Open a page that was fetched without a browser. Its styles and scripts come from the app."""

    def answer(route):
        if route.request.is_navigation_request():
            route.fulfill(body=html, content_type="text/html; charset=utf-8")
        elif "/static/" in route.request.url:
            file = visitor.get(urlsplit(route.request.url).path)
            route.fulfill(body=file.data, content_type=file.content_type)
        else:
            route.abort()

    page.unroute_all()
    page.route("**/*", answer)
    page.goto(f"{visitor.url}/shown")
