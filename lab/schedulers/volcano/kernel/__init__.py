"""Volcano's scheduler and job controller. Begin with `loop.py`, and then `cycle.py`.

`actions/` and `plugins/` have a module for each of Volcano's, and `tiers.py` and `victims.py` combine the plugins'
answers. `session/` is what both work on. Whatever differs between versions is behind a field of `conf.Switches`.
"""
