"""One module per suite, found by its name.

A suite has a docstring, whose first line is its title, and two functions:
``rows(options)`` yields a `Row` per job, and ``mean_target(options)`` gives the ratio that their
geometric mean should reach, or None. ``PEERS`` lists the `Peer` records that it races.
"""
