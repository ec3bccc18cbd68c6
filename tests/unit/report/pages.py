"""A page as a browser would parse it, checked for what every page promises."""

import re
from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self._text = [], []
        self.feed(html.decode())
        self.text = " ".join("".join(self._text).split())

        assert not {"script", "iframe", "img", "object"} & {tag for tag, _ in self.elements}
        attributes = [pair for _, pairs in self.elements for pair in pairs.items()]
        ids = [value for name, value in attributes if name == "id"]
        assert len(ids) == len(set(ids))
        links = [value for name, value in attributes if name.endswith(("href", "src"))]
        links += re.findall(r"url\((.*?)\)", html.decode())
        assert all(link.startswith("data:") or link.removeprefix("#") in ids for link in links)
        assert all(pairs["aria-label"] for pairs in self.all("svg"))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._text.append(" " if tag in ("td", "th", "dd", "div", "text") else "")

    def handle_data(self, data):
        if self.cdata_elem != "style":
            self._text.append(data)

    def all(self, tag):
        return [pairs for name, pairs in self.elements if name == tag]
