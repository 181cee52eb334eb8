"""The fence between a build and the host's own network.

A fenced container has no network device. A relay on the host listens inside it, answers its DNS queries, and makes on
its behalf the connections that the policy allows. So tools need no proxy settings, nothing needs root, and the host's
firewall stays as it is.
"""
