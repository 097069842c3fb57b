//! Kubernetes manifests and kustomizations, through kubectl.
