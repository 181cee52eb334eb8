; The tokens that syntax.py reads.

(comment) @token.comment
[(string_literal) (raw_string_literal) (char_literal)] @token.string
(preproc_arg) @token.macro
(preproc_if "\n" @token.macro)
(preproc_elif "\n" @token.macro)
