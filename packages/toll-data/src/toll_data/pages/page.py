import html
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from plotly.offline import get_plotlyjs  # type: ignore[import-untyped]

from toll_data.files import atomic_write
from toll_data.terminal import printable

TEMPLATES = Path(__file__).with_name("templates")

Figure = dict[str, Any]  # plotly's `data` and `layout`


def write_page(path: Path, template: Path, *, synthetic: bool, **content: Any) -> None:
    """`template` extends page.html. Its scripts find `content["data"]` as `DATA`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template(template.name).render(
        plotly=get_plotlyjs(), synthetic=synthetic, **content
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))  # a path need not be valid text


def chart_text(name: str) -> str:
    """Plotly reads tags and entities in every label."""
    return html.escape(printable(name), quote=False)


def cloud(points: np.ndarray, decimals: int = 3) -> list:
    """[..., P, 3] as short lists [..., 3, P] of x, y and z."""
    return points.swapaxes(-1, -2).astype(float).round(decimals).tolist()
