add_part(ui USES programs)
