# The oldest Helm that Sluiceway supports. It cannot share an environment with Helm 4.
name: sluiceway-helm3
channels:
  - conda-forge
  - nodefaults
dependencies:
  - kubernetes-helm=3.18.5
