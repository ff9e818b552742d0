from datetime import UTC, datetime

import pytest

from catalog.errors import InvalidInput
from catalog.tables import decoded
from service.use_cases.curating.air_times import Calendar
from shotbase.v1.metadata_pb2 import ImportMetadataRequest, SetMetadataRequest
from tests.support.servers import add_filed, fails_with

CLEAN = 'video,title,air time\na.mp4,"Café, ""late""",2020-03-14 17:00\nb.mp4,=1+1,\n'
EXPECTED = [('Café, "late"', datetime(2020, 3, 14, 17, tzinfo=UTC)), ("=1+1", None)]


@pytest.fixture
def admin(library, server):
    for name in ("a.mp4", "b.mp4"):
        add_filed(library, name, ["food"])
    return server.admin


def load(client, content, **options):
    content = content.encode() if isinstance(content, str) else content
    request = ImportMetadataRequest(content=content, file_name="m.csv", **options)
    return client.metadata.ImportMetadata(request)


def said(videos):
    return [
        (v.title, v.air_time.ToDatetime(UTC) if v.HasField("air_time") else None) for v in videos
    ]


def clear(client):
    for name in ("a.mp4", "b.mp4"):
        client.metadata.SetMetadata(SetMetadataRequest(video=name, title="", clear_air_time=True))


def test_only_the_given_fields_change(admin):
    load(admin, CLEAN)

    reply = admin.metadata.SetMetadata(SetMetadataRequest(video="a.mp4", channel=" BBC\nTwo "))

    assert (reply.video.channel, said(admin.videos())) == ("BBC Two", EXPECTED)
    clear(admin)
    assert said(admin.videos()) == [("", None)] * 2


def test_a_sheet_reads_the_same_however_it_was_saved(admin):
    excel = (
        "\ufeffsep=;\r\nArchive list;;;\r\n;;;\r\nAir Date;Notes; File name ;TITLE;\r\n"
        '14.03.2020 18:00;x;D:\\tapes\\a.mp4;"Cafe\u0301,\r\n""late""";\r\n;;;;\r\n;;b.mp4;=1+1\r\n'
    )
    tabs = 'video\ttitle\taired\ra.mp4\tCafé, "late"\t3/14/20 5:00 PM\rb.mp4\t=1+1\t\r'
    for content, options in (
        (CLEAN, {}),
        (excel, {"time_zone": "Europe/Paris"}),
        (tabs.encode("utf-16"), {}),
        (CLEAN.encode("cp1252"), {}),
        (CLEAN.encode("mac-roman"), {"encoding": "mac-roman"}),
    ):
        clear(admin)

        reply = load(admin, content, **options)

        assert said(reply.videos) == said(admin.videos()) == EXPECTED
        assert list(reply.ignored_columns) == ["Notes"] * (content is excel)
        assert reply.assumed_encoding == "Windows-1252" * (content == CLEAN.encode("cp1252"))


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Вечерние новости", "cp1251"),
        ("Příliš žluťoučký kůň", "cp1250"),
        ("手術の講義", "shift_jis"),
        ("新闻联播节目", "gbk"),
    ],
)
def test_a_sheet_in_another_code_page_is_read_rightly(title, encoding):
    text = f"video,title\r\na.mp4,{title}\r\n"
    assert decoded(text.encode(encoding), "m.csv") == text


def test_a_sheet_that_two_code_pages_fit_is_refused_with_both_readings(admin):
    content = "video,title\r\na.mp4,Győr\r\n".encode("cp1250")
    with fails_with("INVALID_ARGUMENT", "Győr\\r\\n' in Windows-1250"):
        load(admin, content)
    assert load(admin, content, encoding="Windows-1250").videos[0].title == "Győr"


def test_a_faulty_sheet_names_its_line_and_changes_nothing(admin):
    for content, message in {
        CLEAN + "b.mp4,,01/02/2020": 'm.csv:4: "01/02/2020" could be two dates',
        CLEAN + "b.mp4,Other": "m.csv:4: an earlier row gives this video another title",
        CLEAN + "b.mp4,One, two,2020-01-01": "m.csv:4: more cells than headings",
        CLEAN + ",Orphan": "m.csv:4: the row names no video",
        CLEAN + 'b.mp4,"Open\nc.mp4,x\n': "m.csv:4: unexpected end of data",
        "video,date,air time\n": '"date" and "air time" both give',
        "a.mp4,A title\n": 'no header row with a column "video"',
        CLEAN.encode() + b"b.mp4,caf\xe9\n": "it mixes UTF-8 with another encoding",
        b"PK\x03\x04" + bytes(range(256)): 'Save it as "CSV UTF-8"',
    }.items():
        with fails_with("INVALID_ARGUMENT", message):
            load(admin, content)
    with fails_with("NOT_FOUND", 'm.csv:4: no video "c.mp4"'):
        load(admin, CLEAN + "c.mp4,x")

    assert said(admin.videos()) == [("", None)] * 2
    assert list(load(admin, CLEAN + "c.mp4,x", skip_unknown=True).unknown_videos) == ["c.mp4"]


@pytest.mark.parametrize(
    ("text", "order", "moment"),
    [
        ("2020-01-02", "dmy", "2020-01-01T23:00Z"),
        ("20200102", "dmy", "2020-01-01T23:00Z"),
        ("01/02/2020", "dmy", "2020-01-31T23:00Z"),
        ("01/02/2020", "mdy", "2020-01-01T23:00Z"),
        ("2 Jul 2020 12:00", "", "2020-07-02T10:00Z"),
        ("02-Jul-20", "", "2020-07-01T22:00Z"),
        ("13/07/20", "", "2020-07-12T22:00Z"),
        ("7/14/65 12:00 UTC", "", "1965-07-14T12:00Z"),
        ("2020-07-02T12:00:00-05:00", "", "2020-07-02T17:00Z"),
        ("2020-07-02 12:00 GMT+2", "", "2020-07-02T10:00Z"),
    ],
)
def test_an_air_time_is_read_in_its_order_and_zone(text, order, moment):
    assert Calendar.of(order, "Europe/Paris").moment(text) == datetime.fromisoformat(moment)


@pytest.mark.parametrize(
    "text", ["2020", "March 2020", "17:00", "43831", "123456", "2020-02-30", "2020-01-01 9:00 CST"]
)
def test_what_is_not_one_moment_is_refused(text):
    with pytest.raises(InvalidInput, match="not a whole date"):
        Calendar().moment(text)


def test_a_date_that_cannot_be_in_the_given_order_is_refused():
    with pytest.raises(InvalidInput, match="not a whole date"):
        Calendar.of("mdy", "").moment("14/03/2020")
