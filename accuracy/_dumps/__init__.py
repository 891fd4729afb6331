"""The files that go to a device and come back from it."""
