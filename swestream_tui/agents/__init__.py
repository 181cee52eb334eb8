"""The agents that the stages call for what their rules cannot do: judge, environment, tests, writer and reviewer."""
