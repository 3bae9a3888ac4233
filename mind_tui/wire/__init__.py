"""The daemon's socket protocol and its client. A hook imports this, so it must stay cheap."""
