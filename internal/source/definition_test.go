package source

import "testing"

func TestAStorageClassIsOneObjectWhateverNamespaceItNames(t *testing.T) {
	scopes := loadText(`
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast, namespace: shop}, provisioner: nfs.csi.k8s.io}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: ebs.csi.aws.com}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: registry.example/app}]}}
`).Scopes()
	if got := scopes[0].Conflicts; len(got) != 1 || got[0][0].ID != (ID{Kind: "StorageClass", Name: "fast"}) {
		t.Errorf("the conflicts are %v, want the two definitions of the class", got)
	}
}
