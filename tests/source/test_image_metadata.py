import base64
import io
import zipfile

import pytest
from PIL import Image, ImageOps, PngImagePlugin

from reroll.source.image_metadata import with_clean_addresses, without_metadata
from support import build


def photo(kind, orientation=6, **options):
    exif = Image.Exif()
    exif[0x0112] = orientation
    exif[0x013B] = "SECRET artist"
    exif[0x8825] = {1: "N", 2: (30.0, 17.0, 10.5), 27: b"SECRET place"}
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", "SECRET")
    file = io.BytesIO()
    pixels = Image.radial_gradient("L").crop((0, 0, 96, 64)).convert("RGB")
    notes = {"exif": exif, "comment": b"SECRET", "xmp": b"<x>SECRET</x>", "pnginfo": text}
    pixels.save(file, kind, dpi=(200, 200), **notes, **options)
    return file.getvalue() + b"SECRET after the end"


def upright(data):
    return ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("JPEG", {}),
        ("JPEG", {"progressive": True, "restart_marker_blocks": 1}),
        ("PNG", {}),
        ("WEBP", {}),
        ("WEBP", {"lossless": True}),
        ("GIF", {}),
    ],
)
def test_a_photo_keeps_its_pixels_and_loses_its_notes(kind, options, orientation):
    original = photo(kind, orientation, **options)
    clean = without_metadata(original)
    assert b"SECRET" in original[:-20]
    assert b"SECRET" not in clean
    assert upright(clean).size == upright(original).size
    assert upright(clean).tobytes() == upright(original).tobytes()
    opened = Image.open(io.BytesIO(clean))
    assert set(opened.getexif()) <= {0x0112}
    assert opened.info.get("dpi") == Image.open(io.BytesIO(original)).info.get("dpi")
    assert without_metadata(clean) == clean


def test_a_drawing_loses_what_its_editor_kept():
    inside = base64.b64encode(photo("JPEG")).decode()
    drawing = f"""<?xml version="1.0"?><!-- SECRET -->
    <svg xmlns="http://www.w3.org/2000/svg" xmlns:e="urn:editor" e:file="/SECRET" content="SECRET">
      <metadata>SECRET</metadata><e:view>SECRET</e:view>
      <g style="display: none"><text>SECRET</text></g>
      <g display="none"><path id="arrow" d="M0 0h5"/></g><use href="#arrow"/>
      <text>one <tspan display="none">SECRET</tspan>two</text>
      <image href="data:image/jpeg;base64,{inside}"/>
    </svg>""".encode()
    clean = without_metadata(drawing)
    assert b"SECRET" not in clean
    assert b"M0 0h5" in clean and b"one two" in clean
    assert base64.b64encode(without_metadata(photo("JPEG"))) in clean
    assert without_metadata(clean) == clean


@pytest.mark.parametrize("data", [b"", b"a,b\n", b"<svg", b"\xff\xd8\xff\xe1", b"GIF89a"])
def test_other_files_and_damaged_ones_are_left_alone(data):
    assert without_metadata(data) == with_clean_addresses(data) == data


@pytest.mark.parametrize("to", ["pdf", "html", pytest.param("docx", marks=pytest.mark.slow)])
def test_no_output_tells_where_a_photo_was_taken(project, to):
    original = photo("JPEG", orientation=1)
    project.write("photo.jpg", original)
    project.write("own.css", "h1 { background: url(photo.jpg) }")
    source = project.write(
        "doc.qmd",
        f"""
        ---
        title: Photo
        logo: photo.jpg
        css: own.css
        ---
        # Seen

        ![By name.](photo.jpg)

        ![Written out.](data:image/jpeg;base64,{base64.b64encode(original).decode()})

        ```{{python}}
        from IPython.display import Image
        Image("photo.jpg")
        ```
        """,
    )
    data = build(source, to).data
    if to == "docx":
        package = zipfile.ZipFile(io.BytesIO(data))
        data = b"".join(map(package.read, package.namelist()))
    encode = base64.b64encode if to == "html" else bytes
    assert encode(without_metadata(original)) in data
    assert encode(original[:300]) not in data
    assert b"SECRET" not in data
