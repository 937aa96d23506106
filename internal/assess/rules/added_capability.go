package rules

import "github.com/sccfit/sccfit/scc"

var addedCapability = Rule{
	ID:      "added-capability",
	Summary: "A container adds a capability that no usable SCC allows",
	Cause: "restricted-v2 lets a container add NET_BIND_SERVICE and nothing else, and anyuid not even that. Names must " +
		"match exactly: `CAP_NET_BIND_SERVICE` is refused.",
	Fix: "Remove the capability if it is not used. A process that is not root holds an added capability only if its " +
		"program has it as a file capability, so many do nothing. Otherwise grant a custom SCC that allows just this " +
		"one.",
	check: violationsOf(scc.Capabilities),
}
