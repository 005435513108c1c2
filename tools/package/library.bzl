"""The files of a library and of all that it depends on."""

def _library_files_impl(ctx):
    info = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])
    inputs = info.linking_context.linker_inputs.to_list()
    objects = [file for each in inputs for library in each.libraries for file in library.pic_objects]
    headers = [file for file in info.compilation_context.headers.to_list() if "/_virtual_includes/" in file.path]
    flags = ctx.actions.declare_file(ctx.label.name + ".flags")
    ctx.actions.write(flags, " ".join(depset([flag for each in inputs for flag in each.user_link_flags]).to_list()))
    return [DefaultInfo(files = depset(objects + headers + [flags]))]

library_files = rule(
    _library_files_impl,
    attrs = {"deps": attr.label_list(providers = [CcInfo])},
    doc = "Gives the objects, the headers under the names by which they are included, and NAME.flags to link with.",
)
