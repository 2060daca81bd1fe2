"""What every page of the server must pass."""

from axe_playwright_python.sync_playwright import Axe
from browser.driving import SCROLLS_SIDEWAYS

UNFOLD = """window.folded = document.querySelectorAll('details:not([open])');
folded.forEach((one) => { one.open = true; })"""
FOLD_AGAIN = "folded.forEach((one) => { one.open = false; })"
# Each control that can be seen, unless Tab would pass it by or it has no name.
OUT_OF_REACH = """[...document.querySelectorAll('a, button, input, select, textarea, summary')]
  .filter((one) => one.checkVisibility() && !one.disabled && one.type !== 'hidden')
  .filter((one) => one.tabIndex !== 0 || (one.tagName === 'A' && !one.href))
  .map((one) => one.outerHTML)"""
_AXE = Axe()


def faults_of(page):
    """axe-core's serious and critical findings, and what would stop a keyboard or a phone."""
    page.evaluate(UNFOLD)
    found = [
        f"{one['id']}: {node['html'][:200]}"
        for one in _AXE.run(page).response["violations"]
        if one["impact"] in ("serious", "critical")
        for node in one["nodes"][:3]
    ]
    found += [f"out of the keyboard's reach: {one}" for one in page.evaluate(OUT_OF_REACH)]
    if page.evaluate(SCROLLS_SIDEWAYS):
        found.append("it scrolls sideways")
    page.evaluate(FOLD_AGAIN)
    return found
