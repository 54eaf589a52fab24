"""The multimedia features of Cheng et al. (2012): how an ad looks, and what it is made of."""
