"""`recorded`: starts each job when the real cluster did, whatever the quotas and the nodes say."""
