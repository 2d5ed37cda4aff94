import json
import re

import polars as pl

from lsc_platform.report.charts import metric_scatter, top_words_chart
from lsc_platform.report.rendering import to_spec, to_svg


def test_words_that_are_also_javascript_are_drawn_in_their_order():
    words = ["if", "constructor", "datum", "bank"]
    ranked = pl.DataFrame(
        {"word": words, "score": [4.0, 3, 2, 1], "method": "sgns", "period_from": "a", "period_to": "b"}
    )
    svg = to_svg(top_words_chart(ranked.with_columns(score_low=0.0, score_high=5.0, q_value=0.5)))
    assert [label for label in re.findall(r">(\w+)</text>", svg) if label in words] == words


def test_apd_and_prt_are_drawn_only_for_words_with_the_large_sample():
    change = pl.DataFrame({"word": ["bank", "river"], "apd": [0.5, 0.2], "prt": [0.3, 0.4]})
    leaders = change.select("word", is_leader=pl.col("word") == "bank")
    assert "river" in json.dumps(to_spec(metric_scatter(change, None)))
    drawn = json.dumps(to_spec(metric_scatter(change, leaders)))
    assert "bank" in drawn
    assert "river" not in drawn
