package workload

// Observed is what a cluster says of a workload, beyond its template.
type Observed struct {
	Owner  string // the operator's resource that controls it: "Kafka/events"
	Pods   []AdmittedPod
	DryRun *DryRun // nil unless the server was asked
	Status Status

	// CreatorSCC is the SCC that a bare pod runs under, if its account does not hold it.
	CreatorSCC string
	// MovedFrom is the namespace that it runs in, if it is judged in another.
	MovedFrom string
}

// AdmittedPod is a pod as admission left it.
type AdmittedPod struct {
	Name    string
	SCC     string            // empty where no SCC admitted it
	UIDs    map[string]int64  // by container; absent where the image decides
	Digests map[string]string // of what its node pulled, by the image that the pod names
}

// DryRun is the server's answer to a request for the workload's pod.
type DryRun struct {
	Refusal string // by an SCC or by Pod Security; empty if the pod was admitted
	BySCC   bool
	Pod     AdmittedPod
	// AsUser is true where neither the service account nor a controller could ask, so that the user's own SCCs counted too.
	AsUser bool
}
