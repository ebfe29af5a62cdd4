"""Pictures and the HTML report. Pictures are drawn in floats, so nothing in one is a proof."""
