#!/usr/bin/env bash
# Fails if a C file under ROOT includes a file of a higher layer, or lies in no layer.
#
#     check-layers.sh ROOT LAYER...
#
# The layers go from the lowest up. Each is a folder of ROOT, a file, or `.` for the files in ROOT itself; a file belongs
# to the longest that matches. Layers that are joined by commas, as in `cpu,vulkan`, may not include each other.
# An include is looked for beside its file, under ROOT, and beside ROOT. One that leads out of ROOT is not checked.
set -euo pipefail
cd "${1:?usage: check-layers.sh ROOT LAYER...}"
shift

find . -type f | sort | awk -v root="${PWD##*/}" -v order="$*" '
    function complain(text) { print text; status = 1 }

    function folder_of(path) { return sub(/\/[^\/]*$/, "", path) ? path : "." }

    function layer_of(path) {
        if (!(path in rank) && folder_of(path) == ".") return "."
        while (!(path in rank) && path ~ /\//) path = folder_of(path)
        return path
    }

    # A path from the parent of ROOT as one from ROOT, or "" if there is no such file in ROOT.
    function existing(path,    parts, kept, count, depth, i) {
        count = split(path, parts, "/")
        for (i = 1; i <= count; i++) {
            if (parts[i] == "..") depth--
            else if (parts[i] != ".") kept[++depth] = parts[i]
        }
        if (kept[1] != root) return ""
        path = kept[2]
        for (i = 3; i <= depth; i++) path = path "/" kept[i]
        return path in is_file ? path : ""
    }

    function check(file, own,    text, line, target, other) {
        while ((getline text <file) > 0) {
            line++
            if (!sub(/^[ \t]*#[ \t]*include[ \t]*["<]/, "", text)) continue
            sub(/[">].*/, "", text)
            target = existing(root "/" folder_of(file) "/" text)
            if (target == "") target = existing(root "/" text)
            if (target == "") target = existing(text)
            other = layer_of(target)
            if (target != "" && other != own && other in rank && rank[other] >= rank[own])
                complain(file ":" line ": " own " includes " target ", but " other " is not below it")
        }
        close(file)
    }

    { is_file[files[NR] = substr($0, 3)] = 1 }

    END {
        for (level = split(order, levels, " "); level; level--)
            for (i = split(levels[level], names, ","); i; i--) rank[names[i]] = level
        for (i = 1; i <= NR; i++) {
            if (files[i] !~ /\.(c|h|cpp|def)$/) continue
            is_used[layer = layer_of(files[i])] = 1
            if (layer in rank) check(files[i], layer)
            else complain(files[i] ": is in no layer")
        }
        for (layer in rank)
            if (!(layer in is_used)) complain(layer ": is a layer with no file")
        exit status
    }'
