"""Write a Word file, and read it back as XML."""

import io
import re
import zipfile
from xml.etree import ElementTree

from support import VALIDATOR, build, word_faults


class Word:
    """Its parts are trees without namespaces."""

    def __init__(self, data):
        self.data = data
        assert not VALIDATOR or word_faults(data) == []
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.parts = {
            name.removeprefix("word/").removesuffix(".xml"): bare(ElementTree.fromstring(xml))
            for name, xml in self.files.items()
            if name.endswith((".xml", ".rels"))
        }
        self.body = self.parts["document"]
        self.text = "\n".join(map(words, self.body.iter("p")))

    def styled(self, style):
        return [words(p) for p in self.body.iter("p") if p[0][0].get("val") == style]

    def table(self, word):
        return next(table for table in self.body.iter("tbl") if word in words(table))


def bare(root):
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        node.attrib = {key.rpartition("}")[2]: value for key, value in node.attrib.items()}
    return root


def words(node):
    text = "".join(part.text or "" for part in node.iter("t"))
    return re.sub("[\xa0\u2002]", " ", text).replace("\u2060", "")


def values(root, tag, key="val"):
    return [node.get(key) for node in root.iter(tag)]


def to_word(source, **request):
    return build(source, "docx", **request)
