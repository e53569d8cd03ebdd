package machinespecs

import _ "embed"

// devServer is a sign-up site, which records what it is sent in the workspace's folder.
//
//go:embed testdata/server.py
var devServer string

// droppableShim runs the shim as it is, and cuts its connection on SIGUSR1.
//
//go:embed testdata/droppable_shim.py
var droppableShim string
