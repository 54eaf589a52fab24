"""The demo's account: a made-up skincare shop, with its ads and eight weeks of counts."""
