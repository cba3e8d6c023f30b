"""Documents to sections. This file imports nothing, so that `formats` and `blocks` load no parser."""
