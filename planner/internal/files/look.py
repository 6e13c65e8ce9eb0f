"""Shows a model an image or a PDF page. Imports are local, as the namespace is the analyst's."""

import typing


def _page(path: str, number: int, longest: int) -> typing.Any:
    from PIL import Image, ImageOps

    with open(path, "rb") as file:
        is_pdf = b"%PDF-" in file.read(1024)
    if is_pdf:
        import pypdfium2

        document = pypdfium2.PdfDocument(path)
        if number > len(document):
            raise ValueError(f"the document ends at page {len(document)}")
        print(f"Page {number} of {len(document)}")
        page = document[number - 1]
        return page.render(scale=longest / max(page.get_size())).to_pil().convert("RGB")
    image = ImageOps.exif_transpose(Image.open(path)).convert("RGBA")
    print(f"Image of {image.width} by {image.height} pixels")
    image.thumbnail((longest, longest))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _as_jpeg(path: str, number: int) -> dict[str, str]:
    import base64
    import io

    jpeg = io.BytesIO()
    _page(path, number, 1400).save(jpeg, "JPEG", quality=85)
    return {"jpeg": base64.b64encode(jpeg.getvalue()).decode()}


def _print_text(path: str, number: int) -> None:
    import pytesseract

    text = pytesseract.image_to_string(_page(path, number, 2400)).strip()
    print(f"Its text, by OCR:\n{text}" if text else "OCR found no text in it.")
