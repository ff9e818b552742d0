import posixpath
import re

import pytest


@pytest.fixture
def page(visitor):
    return visitor.get("/")


@pytest.fixture
def modules(page):
    return re.findall(r'"modulepreload" href="(.*?)"', page.text)


def test_the_page_is_served_under_a_strict_policy(visitor, page):
    policy = page.headers["content-security-policy"]

    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert page.headers["cache-control"] == "no-cache"
    assert visitor.get("/static/0/%2e%2e/package.json").status_code == 404


def test_the_page_names_every_module_that_another_imports(visitor, modules):
    imported = {
        posixpath.normpath(f"{module}/../{name}")
        for module in modules
        for name in re.findall(r'^import .* from "(.*)";', visitor.get(module).text, re.MULTILINE)
    }

    assert len(imported) > 40
    assert imported < set(modules)


def test_a_file_is_compressed_and_kept_only_under_its_own_version(visitor, modules):
    packed = visitor.get(modules[0])
    plain = visitor.get(modules[0], headers={"accept-encoding": "gzip;q=0"})
    other = visitor.get(re.sub("/static/[^/]*", "/static/0", modules[0]))

    assert packed.headers["content-type"].startswith("text/javascript")
    assert packed.content == plain.content
    assert packed.num_bytes_downloaded < plain.num_bytes_downloaded
    assert "immutable" in packed.headers["cache-control"]
    assert other.headers["cache-control"] == "no-cache"
