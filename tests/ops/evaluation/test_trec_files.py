import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from catalog.errors import InvalidInput
from catalog.trec_runs import format_run
from ops.evaluation.precision import average_precision
from ops.evaluation.trec_files import read_qrels, read_topics

DOCUMENTS = st.sampled_from("abcdefghijkl")
TOPICS = {"1": {"text": "a dog, running"}, "2": {"text": "café"}}


@given(
    st.lists(DOCUMENTS, min_size=1, unique=True),
    st.dictionaries(DOCUMENTS, st.integers(0, 2), min_size=1),
)
def test_average_precision_equals_trec_evals(ranking, grades):
    qrels = "".join(f"7 0 {document} {grade}\n" for document, grade in grades.items())
    peer = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels.splitlines()), {"map"})

    theirs = peer.evaluate(pytrec_eval.parse_run(format_run({"7": ranking}).splitlines()))

    ours = average_precision(ranking, read_qrels(qrels, "qrels")["7"])
    assert ours == pytest.approx(theirs["7"]["map"])


@pytest.mark.parametrize(
    "text",
    [
        "1 a dog, running\n2 café",
        "\uff11\xa0a\xa0dog,  running\n\uff12 café",
        "# topics\r\n1\ta dog, running\r\n\r\n2\tcafé\r\n",
        'Topic;Query;Notes\n1;"a dog, running";x\n2;café;\n',
        "<top>\n<num> Number: 1\n<title> a dog,\n running\n<desc> Any dog.\n</top>\n"
        "<top><num>2</num><title>café</title></top>",
    ],
)
def test_topics_come_in_several_forms(text):
    assert read_topics(text, "topics") == TOPICS


@pytest.mark.parametrize(
    "text",
    [
        "1 0 00ab12cd34ef5678 1\n1\t0 a 0\n2 0 caf%C3%A9%201.mp4 2",
        "\uff11\t0\t\uff10\uff10AB12cd34ef5678\t1.0\t\n2\t0\tcafe\u0301 1.mp4\t2",
        '"1";"0";"00ab12cd34ef5678";"1"\r\n2,0,"café 1.mp4",2\r\n',
    ],
)
def test_qrels_name_the_same_documents_however_they_are_typed(text):
    assert read_qrels(text, "qrels") == {"1": {"00ab12cd34ef5678"}, "2": {"caf%C3%A9%201.mp4"}}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_topics, "1 dog\n1 cat", 'f:2: an earlier line gives topic "1"'),
        (read_topics, "1,a dog", 'f:1: "1,a" is no topic id'),
        (read_topics, "\n", "f: it holds no topic"),
        (
            read_topics,
            "<top><num>1</top>\n<top><num>2<title>a</top>",
            'f:1: topic "1" has no query',
        ),
        (read_qrels, "1 0 a 1\n1 a 1", 'f:2: expected "TOPIC 0 DOCUMENT RELEVANCE"'),
        (read_qrels, "1 0 a 1\n1 0 a 0", 'f:2: an earlier line judges "a" otherwise'),
    ],
)
def test_a_faulty_file_names_its_line(read, text, message):
    with pytest.raises(InvalidInput, match=message):
        read(text, "f")
