# Required client scenarios that cannot apply to Nova, each with its reason.
# An entry that starts to pass fails the test, so that it gets removed.
client:
  # A client metadata document is a page at an HTTPS address that the app's publisher keeps online.
  # Nova is a desktop app with no server behind it, so it registers dynamically or uses the person's own client.
  - auth/basic-cimd
