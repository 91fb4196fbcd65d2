# One party's daemon: coveyd --config p2.yaml
# Relative paths start at this file's folder. `covey init DIR` writes the files named here.

party: p2              # a name in the cluster file
cluster: cluster.yaml  # the same file at every party and client
identity: p2.key       # this party's private key and certificate
data: p2.data
storage_key: p2.storage.key
approvers: [op2]

# p0.yaml shows the optional keys.
