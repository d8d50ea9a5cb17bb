"""Volcano's scheduler and job controller. Begin with `loop.py`, and then `cycle.py`.

`actions/` and `plugins/` model Volcano's, and `tiers.py` combines the plugins' answers. Both work on `session/`.
`caches/` holds no rule of Volcano's: it only lets actions skip work. Versions differ only by `conf.Switches`.
"""
