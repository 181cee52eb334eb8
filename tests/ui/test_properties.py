import asyncio
import tempfile
from pathlib import Path
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from swestream_tui.domain.candidate import State
from swestream_tui.store import candidates
from swestream_tui.store.database import open_database
from swestream_tui.store.views import listing, text_index
from swestream_tui.store.views.listing import Query, Sort, View
from swestream_tui.store.views.text_index import TextIndex
from swestream_tui.ui.lines import line
from tests.support.waiting import add_waiting

TEXT = st.text(st.sampled_from("ab \t\n\r[]/\x1b\x07\x9b漢😀é\u0301\u200d\ufe0f") | st.characters(), max_size=60)


@given(st.lists(TEXT, max_size=3), st.integers(2, 30))
def test_a_line_fits_exactly_and_wraps_without_loss(texts, width):
    whole = line(*((text, "bold") for text in texts))
    assert not set(whole.text) & set("\x1b\x07\x9b\n\r\t")
    assert whole.fit(width).width == width
    assert "".join(row.text for row in whole.wrap(width)) == whole.text


@settings(max_examples=12)
@given(
    st.lists(st.tuples(st.sampled_from(State), st.integers(0, 3)), max_size=25), st.sampled_from([0, 5000]), st.data()
)
def test_a_window_is_a_slice_of_the_whole_list(rows, small, data):
    async def check(path):
        async with open_database(path) as db:
            ids, index = await add_waiting(db, "o/a", len(rows)), TextIndex(db)
            await index.refresh()
            async with db.transaction() as tx:
                changes = [(state, at, at, at % 2, name) for name, (state, at) in zip(ids, rows, strict=True)]
                await tx.run_many(
                    "UPDATE candidates SET state = ?, updated_at = 4e9 + ?, merged_at = ?, reason = 'Moved',"
                    " stage = iif(?, 'tests', 'select') WHERE id = ?",
                    changes,
                )
            for view in View:
                query = Query(view, data.draw(st.sampled_from(Sort)), data.draw(st.sampled_from(["", "-1", "mOV -1"])))
                whole = (await listing.window(db, query, 0, 100)).places
                wanted = [each async for each in candidates.every(db, view.states) if is_listed(each, query)]
                hits = await index.holding(query.words, view.states)
                top = await listing.first_page(db, query, 2, hits)
                assert top is None or top.places == whole[:2]
                assert sorted(await listing.ids(db, query, 100)) == sorted(each.id for each in wanted)
                assert len(whole) == len(wanted)
                for position, place in list(enumerate(whole))[::4]:
                    for around, near_end in ((position, False), (position - len(whole), False), (place, True)):
                        window = await listing.window(db, query, around, 2, near_end, hits)
                        assert window.places == whole[max(position - 2, 0) : position + 3]
                        assert (window.start + window.index, window.total) == (position, len(whole))

    limits = patch.object(listing, "SMALL_VIEW", small), patch.object(text_index, "MOST_HITS", small + 2)
    with tempfile.TemporaryDirectory() as folder, limits[0], limits[1]:
        asyncio.run(check(Path(folder, "db")))


def is_listed(candidate, query):
    screened = (candidate.stage, candidate.state) == ("select", "rejected")
    in_view = screened if query.view.screened else bool(query.search) or not screened
    return in_view and (not query.search or "-1" in candidate.id)
