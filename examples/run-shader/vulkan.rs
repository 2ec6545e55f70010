//! Runs a compute or pixel shader whose buffers are all in set 0.

use std::collections::BTreeMap;
use std::ffi::CStr;

use ash::prelude::VkResult;
use ash::vk;

const PIXEL: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: 1, height: 1 } };
const TIMEOUT_NS: u64 = 60_000_000_000;

/// Several with one binding are an array, in their order.
pub struct Buffer {
    pub binding: u32,
    pub kind: vk::DescriptorType,
    pub words: Vec<u32>,
}

pub struct Gpu {
    _library: ash::Entry,
    instance: ash::Instance,
    device: ash::Device,
    queue_family: u32,
    host_memory: u32,
    pub name: String,
    pub subgroup_size: usize,
    /// With one, the shader that runs is a pixel shader, and each group is a point.
    pub vertex_shader: Option<Vec<u8>>,
}

impl Gpu {
    /// Opens the first device that can compute. `VK_ICD_FILENAMES` chooses the driver.
    pub fn open() -> Result<Self, Box<dyn std::error::Error>> {
        // SAFETY: each Vulkan call gets live handles and descriptions that outlive it.
        unsafe {
            let library = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance = library
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let computing = instance.enumerate_physical_devices()?.into_iter().find_map(|physical| {
                let families = instance.get_physical_device_queue_family_properties(physical);
                let family = families
                    .iter()
                    .position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
                Some((physical, family as u32))
            });
            let (physical, queue_family) = computing.ok_or("no Vulkan device can compute")?;

            let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
            instance.get_physical_device_properties2(physical, &mut properties);
            let name = properties.properties.device_name_as_c_str()?.to_string_lossy().into_owned();
            let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = instance.get_physical_device_memory_properties(physical);
            let host_memory =
                memory.memory_types.iter().position(|kind| kind.property_flags.contains(mappable));
            let host_memory = host_memory.ok_or("the device has no mappable memory")? as u32;

            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(queue_family)
                .queue_priorities(&[1.0])];
            // Every feature that the device has, such as 16-bit storage and maximal reconvergence.
            let mut first = vk::PhysicalDeviceVulkan11Features::default();
            let mut second = vk::PhysicalDeviceVulkan12Features::default();
            let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
            let mut third = vk::PhysicalDeviceVulkan13Features::default();
            let mut interlock = vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT::default();
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut first)
                .push_next(&mut second)
                .push_next(&mut third)
                .push_next(&mut interlock)
                .push_next(&mut reconvergence);
            instance.get_physical_device_features2(physical, &mut features);
            let wanted =
                [ash::khr::shader_maximal_reconvergence::NAME, ash::ext::fragment_shader_interlock::NAME];
            let offered = instance.enumerate_device_extension_properties(physical)?;
            let is_offered = |name: &&CStr| {
                offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
            };
            let extensions = Vec::from_iter(wanted.into_iter().filter(is_offered).map(CStr::as_ptr));
            let description = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let device = instance.create_device(physical, &description.push_next(&mut features), None)?;
            let subgroup_size = subgroups.subgroup_size as usize;
            Ok(Self {
                _library: library,
                instance,
                device,
                queue_family,
                host_memory,
                name,
                subgroup_size,
                vertex_shader: None,
            })
        }
    }

    /// Runs `main` in this many workgroups, and leaves what it wrote in the buffers. The SPIR-V must be valid.
    pub fn run(
        &mut self,
        spirv: &[u8],
        groups: u32,
        buffers: &mut [Buffer],
    ) -> Result<(), Box<dyn std::error::Error>> {
        let device = &self.device;
        let code = ash::util::read_spv(&mut std::io::Cursor::new(spirv))?;
        // SAFETY: as in `open`; each mapping spans its buffer's words, and is read only after the fence.
        unsafe {
            let (mut handles, mut mappings) = (Vec::new(), Vec::new());
            for Buffer { words, .. } in buffers.iter() {
                let size = size_of_val(&words[..]) as u64;
                let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER;
                let buffer =
                    device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
                let allocation = vk::MemoryAllocateInfo::default().memory_type_index(self.host_memory);
                let memory = device.allocate_memory(
                    &allocation.allocation_size(device.get_buffer_memory_requirements(buffer).size),
                    None,
                )?;
                device.bind_buffer_memory(buffer, memory, 0)?;
                let mapped = device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty())?.cast::<u32>();
                mapped.copy_from(words.as_ptr(), words.len());
                handles.push(buffer);
                mappings.push((memory, mapped));
            }
            self.dispatch(&code, groups, buffers, &handles)?;
            for ((Buffer { words, .. }, buffer), (memory, mapped)) in
                buffers.iter_mut().zip(handles).zip(mappings)
            {
                mapped.copy_to(words.as_mut_ptr(), words.len());
                device.destroy_buffer(buffer, None);
                device.free_memory(memory, None);
            }
        }
        Ok(())
    }

    /// Draws points into a target of one pixel, with no attachment.
    fn point_pipeline(
        &self,
        vertex: &[u8],
        pixel: vk::PipelineShaderStageCreateInfo,
        layout: vk::PipelineLayout,
    ) -> VkResult<vk::Pipeline> {
        let code = ash::util::read_spv(&mut std::io::Cursor::new(vertex))
            .map_err(|_| vk::Result::ERROR_INVALID_SHADER_NV)?;
        // SAFETY: as in `open`.
        unsafe {
            let shader =
                self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            let stages = [pixel.stage(vk::ShaderStageFlags::VERTEX).module(shader), pixel];
            let (viewports, scissors) =
                ([vk::Viewport::default().width(1.0).height(1.0).max_depth(1.0)], [PIXEL]);
            let viewport =
                vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
            let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
            let samples = vk::PipelineMultisampleStateCreateInfo::default()
                .rasterization_samples(vk::SampleCountFlags::TYPE_1);
            let (input, points, mut target) =
                (Default::default(), Default::default(), vk::PipelineRenderingCreateInfo::default());
            let description = vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .vertex_input_state(&input)
                .input_assembly_state(&points)
                .viewport_state(&viewport)
                .rasterization_state(&raster)
                .multisample_state(&samples)
                .layout(layout)
                .push_next(&mut target);
            let pipelines =
                self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[description], None);
            self.device.destroy_shader_module(shader, None);
            Ok(pipelines.map_err(|error| error.1)?[0])
        }
    }

    fn dispatch(
        &self,
        code: &[u32],
        groups: u32,
        buffers: &[Buffer],
        handles: &[vk::Buffer],
    ) -> VkResult<()> {
        let (stage, point) = match self.vertex_shader {
            Some(_) => (vk::ShaderStageFlags::FRAGMENT, vk::PipelineBindPoint::GRAPHICS),
            None => (vk::ShaderStageFlags::COMPUTE, vk::PipelineBindPoint::COMPUTE),
        };
        let device = &self.device;
        let mut arrays: BTreeMap<u32, (vk::DescriptorType, Vec<vk::DescriptorBufferInfo>)> = BTreeMap::new();
        for (buffer, &handle) in buffers.iter().zip(handles) {
            let whole = vk::DescriptorBufferInfo::default().buffer(handle).range(vk::WHOLE_SIZE);
            arrays.entry(buffer.binding).or_insert((buffer.kind, Vec::new())).1.push(whole);
        }
        // SAFETY: as in `open`; nothing is destroyed before the fence says that the device is done.
        unsafe {
            let bindings = Vec::from_iter(arrays.iter().map(|(&binding, (kind, elements))| {
                let layout = vk::DescriptorSetLayoutBinding::default().binding(binding).stage_flags(stage);
                layout.descriptor_type(*kind).descriptor_count(elements.len() as u32)
            }));
            let set_layouts = [device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?];
            let layout = device.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts),
                None,
            )?;
            let shader =
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None)?;
            let stage =
                vk::PipelineShaderStageCreateInfo::default().stage(stage).module(shader).name(c"main");
            let description = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout)];
            let pipeline = match &self.vertex_shader {
                Some(vertex) => self.point_pipeline(vertex, stage, layout)?,
                None => device
                    .create_compute_pipelines(vk::PipelineCache::null(), &description, None)
                    .map_err(|error| error.1)?[0],
            };

            let sizes = Vec::from_iter(
                buffers
                    .iter()
                    .map(|buffer| vk::DescriptorPoolSize::default().ty(buffer.kind).descriptor_count(1)),
            );
            let set_pool = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            let sets = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(set_pool).set_layouts(&set_layouts),
            )?;
            let writes = Vec::from_iter(arrays.iter().map(|(&binding, (kind, elements))| {
                vk::WriteDescriptorSet::default()
                    .dst_set(sets[0])
                    .dst_binding(binding)
                    .descriptor_type(*kind)
                    .buffer_info(elements)
            }));
            device.update_descriptor_sets(&writes, &[]);

            let pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family),
                None,
            )?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
            )?;
            device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())?;
            device.cmd_bind_pipeline(commands[0], point, pipeline);
            device.cmd_bind_descriptor_sets(commands[0], point, layout, 0, &sets, &[]);
            if self.vertex_shader.is_some() {
                device.cmd_begin_rendering(
                    commands[0],
                    &vk::RenderingInfo::default().render_area(PIXEL).layer_count(1),
                );
                device.cmd_draw(commands[0], groups, 1, 0, 0);
                device.cmd_end_rendering(commands[0]);
            } else {
                device.cmd_dispatch(commands[0], groups, 1, 1);
            }
            let written = [vk::MemoryBarrier::default()
                .src_access_mask(vk::AccessFlags::SHADER_WRITE)
                .dst_access_mask(vk::AccessFlags::HOST_READ)];
            let (from, to) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
            device.cmd_pipeline_barrier(
                commands[0],
                from,
                to,
                vk::DependencyFlags::empty(),
                &written,
                &[],
                &[],
            );
            device.end_command_buffer(commands[0])?;
            let fence = device.create_fence(&vk::FenceCreateInfo::default(), None)?;
            let queue = device.get_device_queue(self.queue_family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], fence)?;
            device.wait_for_fences(&[fence], true, TIMEOUT_NS)?;

            device.destroy_fence(fence, None);
            device.destroy_command_pool(pool, None);
            device.destroy_descriptor_pool(set_pool, None);
            device.destroy_pipeline(pipeline, None);
            device.destroy_shader_module(shader, None);
            device.destroy_pipeline_layout(layout, None);
            device.destroy_descriptor_set_layout(set_layouts[0], None);
        }
        Ok(())
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: each run waited for its work and destroyed its objects.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
