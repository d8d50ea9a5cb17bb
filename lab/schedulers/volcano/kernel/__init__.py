"""Volcano's scheduler and job controller. Begin with `loop.py`, and then `cycle.py`.

`actions/` and `plugins/` model Volcano's, and `tiers.py` combines the plugins' answers. Plugins read `session/`, and
actions change it through `framework/`. `caches/` and `indexes/` hold no rule of Volcano's: they only let actions skip
work. Versions differ only by `conf.Switches`.
"""
