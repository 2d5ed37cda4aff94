"""Streaming XML that reads no other file: no DTD, external entity or XInclude is followed.

libxml2 refuses nesting deeper than 256 and entities that grow a file more than fivefold past 1 MB.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lxml import etree

from lsc_platform.errors import UserError
from lsc_platform.files.text import ENCODING_REMEDY, open_bytes

Element = Any  # lxml has no annotations of its own


def _options(encoding: str) -> dict[str, Any]:
    override = None if encoding in ("utf-8", "utf-8-sig") else encoding  # by default, the file's own declaration holds
    return {"resolve_entities": "internal", "load_dtd": False, "no_network": True, "encoding": override}


@contextmanager
def _naming_faults(where: object) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        remedy = ENCODING_REMEDY if "encoding" in error.msg.lower() else "Mend the XML, or remove the file."
        fault = error.msg.split(", line ")[0].split(", use XML_")[0].split(", see xml")[0].strip()
        raise UserError(f"{where}, line {error.lineno}: {fault}. {remedy}") from None
    except LookupError as error:
        if type(error) is not LookupError:  # a missing key or index is no fault of the encoding
            raise
        raise UserError(f"{where}: XML cannot be read so ({error}). Remove the source's `encoding`.") from None


def stream_elements(path: Path, tag: str, encoding: str = "utf-8") -> Iterator[Element]:
    """Each complete element called `tag`, in any namespace. Earlier ones are freed as we go."""
    with _naming_faults(path), open_bytes(path) as stream:
        for _, element in etree.iterparse(stream, tag=f"{{*}}{tag}", **_options(encoding)):
            yield element
            element.clear()
            for passed in (element, *element.iterancestors()):
                while passed.getprevious() is not None and passed.getparent() is not None:
                    del passed.getparent()[0]


def feed(path: Path, target: object, encoding: str = "utf-8") -> Iterator[None]:
    """Send a file's events to an lxml parser target, pausing after each block."""
    with _naming_faults(path), open_bytes(path) as stream:
        parser = etree.XMLParser(target=target, **_options(encoding))
        while block := stream.read(1 << 16):
            parser.feed(block)
            yield
        parser.close()
        for fault in parser.feed_error_log.filter_from_errors():  # with a target, lxml only logs some faults
            raise etree.XMLSyntaxError(fault.message, fault.type, fault.line, fault.column)
    yield


def text_of(element: Element) -> str:
    """All its text, with white space as single spaces."""
    return " ".join("".join(element.itertext()).split())
