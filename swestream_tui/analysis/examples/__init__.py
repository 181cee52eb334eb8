"""Cutting short examples from a change's F2P tests, in the same way in every language.

`sites` finds the code of a test id. `cases` splits that code into its cases, and `slicing` keeps the statements that
one case needs. `context` adds the definitions that they use, `probes` makes a test that runs the case, and
`cutting` puts these together. `stopwatch` finds the tests that time code, which get no example.

`snippets` respells a case for its reader, with `claims` for its assertions and `values` for its parameters. `failures`
and `results` read what it does before the fix.
"""
