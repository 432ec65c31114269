package stored

var Nodes = nodes
