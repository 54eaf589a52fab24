"""One module for each thing that a user does. Commands, pages and the Python API all call these.

The dashboard imports them too, so whatever loads torch or dlib is imported where it is used.
"""
