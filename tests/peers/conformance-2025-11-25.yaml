# Scenarios and checks that do not apply. The run fails if any other fails, or if one of these starts to pass.
server:
  # These call the suite's own fixture tools (test_simple_text and so on), which a product does not have.
  - tools-call-simple-text
  - tools-call-image
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-mixed-content
  - tools-call-error
  - tools-call-with-progress
  - tools-call-with-logging
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # These read the suite's own fixture resources and prompts, or need completions or subscriptions, which Steward does not declare.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - completion-complete
  - resources-subscribe
  - resources-unsubscribe
  # Steward declares no logging: it has no stream to send logs on.
  - logging-set-level
  # A warning that there is no session id. Steward is stateless.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
