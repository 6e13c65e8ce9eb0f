"""Draws the charts that job.json orders into the folder out, and sets report.typ if it is there. Runs in a jail."""

import json
import re
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

import vl_convert

FONTS = ["/runtime/fonts", *map(str, Path(sysconfig.get_path("purelib")).glob("noto_cjk_*"))]
OUT = Path("out")
LEAST_PANEL_PIXELS = 220
LEAST_HEIGHT, HEIGHT_PER_WIDTH = 190, 0.31
# A PNG is drawn for a screen of double density.
PNG_SCALE = 2

Spec = dict[str, Any]


def draw(order: dict[str, Any], config: Spec) -> bytes:
    spec, pixels = order["spec"], order["pixels"]
    if order["untitled"]:
        spec.pop("title", None)
    elif "title" in spec:
        spec["title"]["limit"] = pixels - 10
    if "height" in spec and not has_rows(spec):
        spec["height"] = min(spec["height"], max(LEAST_HEIGHT, round(pixels * HEIGHT_PER_WIDTH)))
    svg = draw_panels(spec, pixels, config) if "facet" in spec else to_svg(spec | {"width": pixels}, config)
    if order["file"].endswith(".png"):
        return bytes(vl_convert.svg_to_png(svg, scale=PNG_SCALE))
    return svg.encode()


def has_rows(view: Spec) -> bool:
    """Tell whether a chart's height is what its categories need, rather than a matter of taste."""
    kind = view.get("encoding", {}).get("y", {}).get("type")
    return kind in ("nominal", "ordinal") or any(has_rows(layer) for layer in view.get("layer", []))


def draw_panels(spec: Spec, pixels: int, config: Spec) -> str:
    """Vega-Lite cannot fit small multiples to a width, so they are drawn once to see what room their axes take."""
    spec["columns"] = max(1, min(spec["columns"], pixels // LEAST_PANEL_PIXELS))
    drawn = re.search(r'<svg[^>]* width="([\d.]+)"', to_svg(spec, config))
    spare = pixels - float(drawn[1]) if drawn else 0
    spec["spec"]["width"] = max(80, spec["spec"]["width"] + spare // spec["columns"])
    return to_svg(spec, config)


def to_svg(spec: Spec, config: Spec) -> str:
    return str(vl_convert.vegalite_to_svg(spec, config=config, allowed_base_urls=[]))


def set_pdf() -> None:
    command = ["typst", "compile", "--ignore-system-fonts", "--font-path", ":".join(FONTS), "--jobs", "1"]
    ran = subprocess.run(
        [*command, "--diagnostic-format", "short", "report.typ", OUT / "report.pdf"], capture_output=True, text=True
    )
    if ran.returncode:
        raise RuntimeError(ran.stderr.strip() or f"typst exited with status {ran.returncode}")


def merged(base: Spec, over: Spec) -> Spec:
    """Merge two Vega configs, whose values are nested one deep."""
    return base | {key: base.get(key, {}) | value if isinstance(value, dict) else value for key, value in over.items()}


def main() -> None:
    OUT.mkdir()
    job = json.loads(Path("job.json").read_bytes())
    config = merged(job["theme"]["shared"], job["theme"]["light"])
    for folder in FONTS if job["charts"] else []:
        vl_convert.register_font_directory(folder)
    problems = {}
    for order in job["charts"]:
        try:
            (OUT / order["file"]).write_bytes(draw(order, config))
        except (ValueError, KeyError) as error:
            problems[order["file"]] = str(error)[:300]
    (OUT / "problems.json").write_text(json.dumps(problems))
    if Path("report.typ").exists():
        set_pdf()
        for order in job["charts"]:  # They are in the PDF.
            (OUT / order["file"]).unlink(missing_ok=True)


if __name__ == "__main__":
    main()
