"""The click model of Cheng et al. (2012): who clicks which ad where, for new ads too."""
