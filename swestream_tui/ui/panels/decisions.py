"""A person's decisions, and how they compare with the pipeline's."""

from swestream_tui.store.views.reviews import Agreement
from swestream_tui.ui.lines import Line, joined


def agreement(counts: Agreement) -> Line:
    parts = [
        f"agreed on {counts.agreed:,} of {counts.compared:,}" if counts.compared else "",
        f"accepted {counts.held_accepted:,} of {counts.held:,} held" if counts.held else "",
    ]
    return joined(parts, (" · ", "faint"))
