add_part(course USES ui recorded)
